"""Files written for users: whole or not at all, and never in place of somebody's map."""
