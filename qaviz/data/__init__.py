"""Examples, file formats, tokens and word vectors."""
