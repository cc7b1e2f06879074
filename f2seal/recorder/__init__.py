"""Capture through a headset: recording, testing the device, guided enrolment, live mode."""
