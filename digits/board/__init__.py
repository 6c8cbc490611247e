"""Finding the board in a frame, reading it, and following it through a video."""
