"""Servers on loopback that follow the services' protocols."""
