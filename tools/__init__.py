"""Commands that rebuild what qaviz ships."""
