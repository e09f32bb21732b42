"""A queue that is read with `async for`."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Stream(Generic[T]):
    """Holds all that has come since it was made, until that is read or the stream is closed or dropped."""

    def __init__(self) -> None:
        self._items: deque[T] = deque()
        self._changed = asyncio.Event()
        self._is_closed = False
        self._error: Exception | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        while not self._items:
            if self._is_closed:
                raise self._error or StopAsyncIteration
            self._changed.clear()
            await self._changed.wait()
        return self._items.popleft()

    def put(self, item: T) -> None:
        if not self._is_closed:
            self._items.append(item)
            self._changed.set()

    def remove(self, is_unwanted: Callable[[T], bool], *, spare: int = 0) -> list[T]:
        """Takes out those unread items, except for the `spare` newest of them."""
        places = [place for place, item in enumerate(self._items) if is_unwanted(item)]
        del places[max(len(places) - spare, 0) :]
        removed = [self._items[place] for place in places]
        for place in reversed(places):
            del self._items[place]
        return removed

    def close(self, error: Exception | None = None) -> None:
        """After the items that it already has, iteration ends or raises `error`."""
        if not self._is_closed:
            self._is_closed = True
            self._error = error
            self._changed.set()
