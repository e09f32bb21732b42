"""What the package raises."""


class PlayerError(Exception):
    """The player has refused or failed something, or has not started. The text is the player's own reason."""


class ConnectionLost(PlayerError, ConnectionError):
    """There is no connection to the player, or no longer."""
