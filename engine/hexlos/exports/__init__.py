"""Maps and answers, written in the formats of other programs."""
