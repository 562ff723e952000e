"""Small feed-forward nets. JAX is loaded only to train them; NumPy is enough to use one."""
