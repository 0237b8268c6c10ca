"""Telling webhooks of events: which deserve it, and how each message gets there."""

from burstline.alerts.choice import queue_alerts
from burstline.alerts.courier import Courier
from burstline.alerts.options import AlertOptions
from burstline.alerts.outbox import SCHEMA

__all__ = ["SCHEMA", "AlertOptions", "Courier", "queue_alerts"]
