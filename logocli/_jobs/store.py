"""Looking after the store."""

from logocli._store.database import StoreInfo, user_store


def store_info() -> StoreInfo:
    """Return where the store is, and how much it holds."""
    return user_store().info()


def clear_store() -> StoreInfo:
    """Delete all that the store holds, and return what that was."""
    store = user_store()
    held = store.info()
    store.clear()
    return held
