"""The two methods. Neither imports the other, and each returns a `Solution`."""
