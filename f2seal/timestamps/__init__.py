"""RFC 3161 timestamps. A check imports this only for a seal that has one."""
