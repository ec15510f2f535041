"""Several tabs on one dashboard at once, each checked against the library."""
