"""Byte-pair encoding over one hash table, which can be mapped straight from a file.

An entry is a 44-bit name and a 20-bit value. It names a pair of tokens (the value is the rank of their merge), a
character, or the bytes of a whole word (the value is the token).
"""

import heapq

import numpy as np

from wmcore.arrays import Array, Ints, inline, kernel

VALUE_BITS = 20
PAIR, CHARACTER, _WORD = 1 << 40, 1 << 41, 1 << 43
ORDINARY, AFTER_BLANK = -1, -2
"""Kinds of word. Any other kind is the id of an added token."""
_VALUE = (1 << VALUE_BITS) - 1


@inline
def _slot(table: Array, name: int) -> int:
    """Where `name` is, or the empty place where it would be."""
    mixed = np.uint64(name) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    slot = np.int64(mixed * np.uint64(len(table)) >> np.uint64(32))
    while table[slot] and np.int64(table[slot] >> np.uint64(VALUE_BITS)) != name:
        slot = slot + 1 if slot + 1 < len(table) else np.int64(0)
    return int(slot)


@kernel
def _value(table: Array, name: int) -> int:
    entry = table[_slot(table, name)]
    return int(np.int64(entry) & _VALUE) if entry else -1


@kernel
def table_of(names: Ints, values: Ints) -> Array:
    table = np.zeros(len(names) * 3 // 2 + 1, np.uint64)
    for i in range(len(names)):
        table[_slot(table, names[i])] = np.uint64(names[i] << VALUE_BITS | values[i])
    return table


@inline
def _word_name(ids: Ints, start: int, end: int) -> int:
    name = np.uint64(end - start)
    for i in range(start, end):
        name = (name + np.uint64(ids[i])) * np.uint64(0xD6E8FEB86659FD93)
        name ^= name >> np.uint64(29)
    return int(np.int64(name >> np.uint64(21)) | _WORD)


@kernel
def word_names(byte_ids: Ints, ends: Ints) -> Ints:
    """For words that follow each other in `byte_ids`, each given by its bytes' tokens."""
    names = np.empty(len(ends), np.int64)
    for i in range(len(ends)):
        names[i] = _word_name(byte_ids, ends[i - 1] if i else 0, ends[i])
    return names


@inline
def _utf8_byte(code: int, size: int, place: int) -> int:
    bits = code >> 6 * (size - 1 - place)
    return code if size == 1 else (0x80 | bits & 0x3F if place else 0xFF00 >> size & 0xFF | bits)


@kernel
def _merge(
    table: Array, merged: Array, ids: Ints, links: Ints, first: int, end: int, heap: list[int]
) -> None:
    """Merges `ids[first:end]`, the lowest rank first and then the leftmost. A token that was absorbed becomes -1."""
    for i in range(first, end):
        links[i, 0], links[i, 1] = i - 1, i + 1
        rank = _value(table, PAIR | ids[i] << VALUE_BITS | ids[i + 1]) if i + 1 < end else -1
        links[i, 2] = rank
        if rank >= 0:
            heapq.heappush(heap, rank << 32 | i)
    while heap:
        entry = heapq.heappop(heap)
        rank, i = entry >> 32, entry & 0xFFFFFFFF
        if ids[i] < 0 or links[i, 2] != rank:
            continue
        absorbed = links[i, 1]
        ids[i], ids[absorbed], links[i, 1] = merged[rank], -1, links[absorbed, 1]
        if links[i, 1] < end:
            links[links[i, 1], 0] = i
        for left in (links[i, 0], i):
            if left >= first:
                right = links[left, 1]
                rank = _value(table, PAIR | ids[left] << VALUE_BITS | ids[right]) if right < end else -1
                links[left, 2] = rank
                if rank >= 0:
                    heapq.heappush(heap, rank << 32 | left)


@kernel
def merged_whole(table: Array, merged: Array, byte_ids: Ints, ends: Ints) -> Ints:
    """The token that each word merges into, or -1 where it stays in several."""
    ids, links, heap = byte_ids.copy(), np.empty((len(byte_ids), 3), np.int64), [0][:0]
    tokens = np.full(len(ends), -1)
    for i in range(len(ends)):
        start = ends[i - 1] if i else 0
        if start < ends[i] and ids[start : ends[i]].min() >= 0:
            _merge(table, merged, ids, links, start, ends[i], heap)
            tokens[i] = ids[start] if links[start, 1] == ends[i] else -1
    return tokens


@kernel
def encode(
    codes: Array,
    lengths: Ints,
    kinds: Ints,
    table: Array,
    merged: Array,
    byte_ids: Array,
    by_character: bool,
) -> tuple[Ints, Array]:
    """The tokens of words that follow each other in `codes`, and their bounds in code points."""
    room = len(lengths) + len(codes) + 3 * np.count_nonzero(codes > 0x7F)
    ids, bounds = np.empty(room, np.int64), np.empty((room, 2), np.int32)
    links = np.empty(
        (room, 3), np.int64
    )  # The token before, the token after, and the rank of joining the latter.
    heap = [0][:0]
    count = start = 0
    for word in range(len(lengths)):
        first, end, whole = count, start + lengths[word], kinds[word]
        if whole < 0:
            for turn in range(start - (whole == AFTER_BLANK), end):
                place = max(turn, start)
                code = int(np.int64(codes[place])) if turn == place else 32
                token = _value(table, CHARACTER | code) if by_character else -1
                size = 1 if token >= 0 else 1 + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF)
                for byte in range(size):
                    ids[count] = token if token >= 0 else byte_ids[_utf8_byte(code, size, byte)]
                    bounds[count, 0], bounds[count, 1] = place, place + 1
                    count += ids[count] >= 0
            whole = -1 if by_character else _value(table, _word_name(ids, first, count))
        if whole >= 0:
            ids[first], bounds[first, 0], bounds[first, 1] = whole, start, end
            count = first + 1
        else:
            _merge(table, merged, ids, links, first, count, heap)
            last, count = count, first
            for i in range(first, last):
                if ids[i] >= 0:
                    ids[count], bounds[count, 0] = ids[i], bounds[i, 0]
                    count += 1
                bounds[count - 1, 1] = bounds[i, 1]
        start = end
    return ids[:count].copy(), bounds[:count].copy()
