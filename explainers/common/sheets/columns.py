"""A table of text that is kept compressed, and read a column at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from explainers.common.sheets.pieces import TEXT

CODEC = pa.Codec("zstd", compression_level=1)


@dataclass(frozen=True, slots=True)
class Packed:
    """Some cells of a column, in about half of the room that they take in a CSV file."""

    count: int
    size: int  # of the text, in bytes
    length_size: int  # of each cell's length, in bytes
    lengths: bytes
    text: bytes

    @classmethod
    def of(cls, cells: pa.Array) -> "Packed":
        _, offset_buffer, text_buffer = cells.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64)[cells.offset :][: len(cells) + 1]
        text = text_buffer[offsets[0] : offsets[-1]]
        lengths = np.diff(offsets)
        narrow = lengths.astype(np.uint8 if lengths.max() < 256 else np.uint32)
        return cls(
            count=len(cells),
            size=len(text),
            length_size=narrow.itemsize,
            lengths=CODEC.compress(narrow.tobytes(), asbytes=True),
            text=CODEC.compress(text, asbytes=True),
        )

    def cells(self) -> pa.Array:
        unpacked = CODEC.decompress(self.lengths, self.count * self.length_size)
        lengths = np.frombuffer(unpacked, f"u{self.length_size}")
        offsets = np.zeros(self.count + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        text = CODEC.decompress(self.text, self.size)
        return pa.Array.from_buffers(TEXT, self.count, [None, pa.py_buffer(offsets), text])


Chunk: TypeAlias = Packed | pa.Array


@dataclass(frozen=True, eq=False)
class Columns:
    chunks: dict[str, list[Chunk]]
    index: pd.Index  # the line on which each row starts
    separator: str | None = None
    notes: list[str] = field(default_factory=list)  # on how the file was read
    # What else the file calls a column: the text under its name, or a name that others share.
    descriptions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Columns":
        """From a frame as `as_text` returns it, whose cells it shares."""
        arrays = pa.table({name: pa.array(column, TEXT) for name, column in frame.items()})
        chunks = {name: arrays[name].chunks for name in frame.columns}
        notes = list(frame.attrs.get("notes", []))
        return cls(chunks, frame.index, frame.attrs.get("separator"), notes)

    @property
    def columns(self) -> list[str]:
        return list(self.chunks)

    def __len__(self) -> int:
        return len(self.index)

    def __contains__(self, name: object) -> bool:
        return name in self.chunks

    def __getitem__(self, name: str) -> pd.Series:
        return pd.Series(first_cells(self.chunks[name], len(self)), self.index, name=name)

    def head(self, count: int) -> pd.DataFrame:
        index = self.index[:count]
        cells = {name: first_cells(chunks, len(index)) for name, chunks in self.chunks.items()}
        frame = pd.DataFrame(cells, index)
        frame.attrs = {"text": True, "notes": self.notes}
        if self.separator:
            frame.attrs["separator"] = self.separator
        return frame

    def frame(self) -> pd.DataFrame:
        return self.head(len(self))


def first_cells(chunks: Iterable[Chunk], count: int) -> Sequence[str]:
    arrays = []
    for chunk in chunks:
        if count <= 0:
            break
        cells = chunk.cells() if isinstance(chunk, Packed) else chunk
        arrays.append(cells[:count])
        count -= len(cells)
    return pd.array(pa.chunked_array(arrays, TEXT), dtype="str")
