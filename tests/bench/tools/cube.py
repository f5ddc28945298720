"""Count calls in a CUBE 4 profile: a tar of XML and a matrix per metric."""

import struct
import tarfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from harness.process import Failure

INDEX_MAGIC = b"CUBEX.INDEX"
# Byte-order mark, version, format, number of rows.
INDEX_HEADER = struct.Struct("=IHBI")
DATA_MAGIC = b"CUBEX.DATA"


def count_calls(path: Path) -> Counter[str]:
    """The `visits` matrix has a row a call path and a column a thread."""
    with tarfile.open(path) as archive:
        anchor = ElementTree.fromstring(_member(archive, "anchor.xml", b""))
        metric = anchor.find(".//metric[uniq_name='visits']")
        if metric is None:
            raise Failure(f"{path.name} has no visits")
        index = _member(archive, f"{metric.get('id')}.index", INDEX_MAGIC)
        data = _member(archive, f"{metric.get('id')}.data", DATA_MAGIC)

    names = {region.get("id"): region.findtext("name", "")
             for region in anchor.iter("region")}
    paths = [names[node.get("calleeId")] for node in anchor.iter("cnode")]
    rows = memoryview(index[INDEX_HEADER.size:]).cast("I")
    visits = memoryview(data).cast("Q")
    threads = len(visits) // len(rows)
    counts: Counter[str] = Counter()
    for row, node in enumerate(rows):
        counts[paths[node]] += sum(visits[row * threads:(row + 1) * threads])
    return counts


def _member(archive: tarfile.TarFile, name: str, magic: bytes) -> bytes:
    file = archive.extractfile(name) if name in archive.getnames() else None
    content = file.read() if file else b""
    if not content or not content.startswith(magic):
        raise Failure(f"the profile's {name} is missing or compressed")
    return content[len(magic):]
