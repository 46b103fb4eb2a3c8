"""The four pages of the window. Each has a sidebar and a listing, and tells the inspector what to show."""
