"""Pictures on paper: one page, a map at true size over many, and sight cards."""
