"""netsim.simulate with other people's code: `python -m tests.bench.simulate hour` or `quic`.

`quic` needs `pip install -c constraints.txt aioquic`.
"""

import argparse
import datetime
import re
import time
from random import Random
from statistics import median

import netsim
from tests.checkout import ROOT

FILE = Random(0).randbytes(1_000_000)


def hour():
    """The manual's first example."""
    example = {}
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/simulate.md").read_text(), re.DOTALL)[0], example)
    seconds, replies = [], set()
    for _ in range(5):
        start = time.process_time()
        replies.add(netsim.simulate(example["an_hour_of_pings"](), "delay 50ms loss 10%"))
        seconds.append(time.process_time() - start)
    print(f"An hour took {median(seconds):.2f} s of CPU, the median of 5 runs. Replies: {sorted(replies)}")


def certificate():
    """Ed25519, because its signatures always have the same size."""
    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=server")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("server")]), critical=False)
    return builder.sign(key, None), key


async def download():
    from aioquic.asyncio import connect, serve
    from aioquic.quic.configuration import QuicConfiguration
    from cryptography.hazmat.primitives.serialization import Encoding

    def send_file(_, writer):
        writer.write(FILE)
        writer.write_eof()

    network, (public, key) = netsim.current_network(), certificate()
    with network.host("server"):
        configuration = QuicConfiguration(is_client=False, certificate=public, private_key=key)
        await serve("::", 443, configuration=configuration, stream_handler=send_file)
    configuration = QuicConfiguration(cadata=public.public_bytes(Encoding.PEM))
    async with connect("server", 443, configuration=configuration) as client:
        reader, writer = await client.create_stream()
        writer.write(b"GET")
        writer.write_eof()
        if await reader.read() != FILE:
            raise SystemExit("the file arrived damaged")
        return time.monotonic(), network.down.sent, sum(network.down.dropped.values())


def quic():
    print(f"aioquic downloads {len(FILE):,} bytes across bad-wifi, twice for each seed.")
    print("seed  virtual s  datagrams down  dropped  CPU s  same again")
    for seed in range(1, 6):
        first = netsim.simulate(download(), "bad-wifi", seed=seed)
        start = time.process_time()
        second = netsim.simulate(download(), "bad-wifi", seed=seed)
        cpu, (seconds, sent, dropped) = time.process_time() - start, first
        print(f"{seed:4}  {seconds:9.3f}  {sent:14}  {dropped:7}  {cpu:5.2f}  {first == second}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=("hour", "quic"))
    {"hour": hour, "quic": quic}[parser.parse_args().benchmark]()
