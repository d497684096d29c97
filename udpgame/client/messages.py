"""A connection's reliable messages, for the application. They are kept apart from the public events."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable

from udpgame.protocol.reliable import MAX_UNACKNOWLEDGED, Message


class Messages:
    def __init__(
        self,
        send: Callable[[Message], bool],
        wait_until: Callable[[Callable[[], bool]], Awaitable[None]],
    ) -> None:
        self.send = send
        """Returns False if the server is too old for messages, the connection has ended, or too many are
        waiting. One that is unacknowledged when the connection ends is not sent again on the next."""
        self._wait_until = wait_until
        self._unread: deque[Message] = deque(maxlen=MAX_UNACKNOWLEDGED)
        """Bounded, since a bot reads none."""

    def add(self, message: Message) -> None:
        self._unread.append(message)

    async def receive(self, *kinds: int) -> AsyncIterator[Message]:
        """Each message of these kinds, in order, until the goodbye. Each kind can have one reader."""

        def oldest() -> Message | None:
            return next((message for message in self._unread if message.kind in kinds), None)

        while True:
            await self._wait_until(lambda: oldest() is not None)
            if not (message := oldest()):
                return
            self._unread.remove(message)
            yield message
