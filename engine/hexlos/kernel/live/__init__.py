"""Answers on a map that has changed: the stored bit where it holds, and else a walk."""
