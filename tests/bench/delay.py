"""delay.py PORT MILLISECONDS: a TCP proxy before the benchmark's PostgreSQL that adds this round-trip time."""
import asyncio
import sys

CHUNK_BYTES = 256 << 10
CHUNKS_IN_FLIGHT = 64


async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, seconds: float) -> None:
    clock = asyncio.get_running_loop().time
    on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(CHUNKS_IN_FLIGHT)

    async def take() -> None:
        while chunk := await reader.read(CHUNK_BYTES):
            await on_the_way.put((clock() + seconds, chunk))
        await on_the_way.put((0, b""))

    async def deliver() -> None:
        while (next_due := await on_the_way.get())[1]:
            await asyncio.sleep(next_due[0] - clock())
            writer.write(next_due[1])
            await writer.drain()

    try:
        await asyncio.gather(take(), deliver())
    except ConnectionError:
        pass  # The tool reports it.
    finally:
        writer.close()


async def main(port: int, milliseconds: float) -> None:
    async def serve(client_in: asyncio.StreamReader, client_out: asyncio.StreamWriter) -> None:
        server_in, server_out = await asyncio.open_connection("127.0.0.1", 15432, limit=CHUNK_BYTES)
        one_way = milliseconds / 2000
        await asyncio.gather(relay(client_in, server_out, one_way), relay(server_in, client_out, one_way))

    await (await asyncio.start_server(serve, "127.0.0.1", port, limit=CHUNK_BYTES)).serve_forever()


asyncio.run(main(int(sys.argv[1]), float(sys.argv[2])))
