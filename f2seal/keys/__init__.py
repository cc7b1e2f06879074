"""Who signs and who is trusted: the identity, registrations, and the folder that holds them."""
