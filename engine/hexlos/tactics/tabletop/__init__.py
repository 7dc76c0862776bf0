"""Units and ground on a table, their geometry, and `move`."""
