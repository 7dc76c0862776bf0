"""`melee`: a fight, a game's odds table, and the chance of each outcome."""
