"""One `charge` (sight, face and path), and the whole `charge_phase`."""
