"""What the window knows, apart from how it is shown. Nothing here is a widget."""
