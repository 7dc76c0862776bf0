# The public names. Type checkers read this file, and so does __init__.py.
from hexlos import jit as jit
from hexlos import tactics as tactics
from hexlos.errors import BuildError as BuildError
from hexlos.errors import FileError as FileError
from hexlos.errors import HexlosError as HexlosError
from hexlos.errors import MapError as MapError
from hexlos.errors import MapWarning as MapWarning
from hexlos.errors import MissingExtra as MissingExtra
from hexlos.errors import QueryError as QueryError
from hexlos.errors import RulesError as RulesError
from hexlos.errors import StaleFile as StaleFile
from hexlos.errors import UnknownHex as UnknownHex
from hexlos.exports import Exported as Exported
from hexlos.exports import export as export
from hexlos.lookup import Difference as Difference
from hexlos.lookup import Game as Game
from hexlos.lookup import LineOfSight as LineOfSight
from hexlos.lookup import Overlay as Overlay
from hexlos.lookup import Watch as Watch
from hexlos.lookup import diff as diff
from hexlos.lookup import live as live
from hexlos.lookup import open as open
from hexlos.lookup import verify as verify
from hexlos.pictures.rendering import Picture as Picture
from hexlos.pictures.rendering import render as render
from hexlos.precompute import Changes as Changes
from hexlos.precompute import Estimate as Estimate
from hexlos.precompute import build as build
from hexlos.precompute import estimate as estimate
from hexlos.precompute import update as update
from hexlos.rules import Rules as Rules
from hexlos.rules import Sight as Sight
from hexlos.sources import load as load
from hexlos.terrain import HexMap as HexMap

__version__: str
