"""The dashboard, agreement, and a manager's say in who does what."""
