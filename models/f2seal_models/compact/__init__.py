"""The default engine: small networks that train in a minute on two cores."""
