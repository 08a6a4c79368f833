"""Which values are outliers, and what is done with them."""
