"""A simulated headset on a simulated face, driven by real speech and real face motion."""
