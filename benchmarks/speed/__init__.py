"""Time what users wait for, through the library, the command line and Chromium."""
