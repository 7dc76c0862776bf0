"""Lines between hex centres: a horizon swept outward from 64 observers at once."""
