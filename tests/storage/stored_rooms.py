from udpgame.storage.rooms import to_records
from udpgame.storage.scores import read_room_rows


def read_rooms(path, port):
    return to_records(read_room_rows(path, port))
