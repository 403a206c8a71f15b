#ifndef STABLE_LIST_SAVING_ENVELOPE_HPP
#define STABLE_LIST_SAVING_ENVELOPE_HPP

#include "../detail/support/rollback.hpp"
#include "checksum.hpp"
#include "reader.hpp"
#include "writer.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace stable_list::detail {

enum class ContainerKind : std::uint8_t { list, handle_map };

/// What a snapshot says it holds.
struct Label {
    ContainerKind kind;
    std::size_t index_bytes;
    std::size_t generation_bytes;
    std::string tag;
    std::uint32_t codec_version;
};

template <class HandleType>
Label make_label(ContainerKind kind, std::string tag, std::uint32_t codec_version) {
    return {kind, sizeof(typename HandleType::index_type),
            sizeof(typename HandleType::generation_type), std::move(tag), codec_version};
}

/// Fails unless the handles' widths and the tag are those expected.
inline LoadResult compare_labels(const Label& found, const Label& expected) {
    if (found.index_bytes != expected.index_bytes ||
        found.generation_bytes != expected.generation_bytes) {
        return failure(LoadError::wrong_options, "it was saved with Index and Generation of ",
                       8 * found.index_bytes, " and ", 8 * found.generation_bytes,
                       " bits; the destination has ", 8 * expected.index_bytes, " and ",
                       8 * expected.generation_bytes);
    }
    if (found.tag != expected.tag) {
        return failure(LoadError::wrong_type, "it was saved with the tag ", in_quotes(found.tag),
                       "; the destination expects ", in_quotes(expected.tag));
    }
    return {};
}

/// The part of the format that every snapshot shares. docs/snapshots.md gives the bytes.
///
///     | magic | format version | length | label | contents | checksum |
struct Envelope {
    static constexpr char magic[4] = {'S', 'L', 'S', 'T'};
    static constexpr std::uint32_t format_version = 1;
    static constexpr std::size_t length_at = 8;
    static constexpr std::size_t header_size = 16;
    static constexpr std::size_t checksum_size = 8;

    /// Wraps what `write_contents()` writes. If that throws, the buffer is as it was.
    template <class WriteContents>
    static void write(Writer& out, const Label& label, WriteContents write_contents) {
        std::vector<std::byte>& buffer = Access::buffer(out);
        const std::size_t start = buffer.size();
        Rollback cut_back([&] { buffer.resize(start); });
        std::uint64_t length = 0;
        detail::append_numbers(buffer, magic, sizeof magic);
        detail::append_numbers(buffer, &format_version, 1);
        detail::append_numbers(buffer, &length, 1);
        out.write(label.kind);
        out.write(label.index_bytes);
        out.write(label.generation_bytes);
        out.write(label.tag);
        out.write(label.codec_version);
        write_contents();
        length = buffer.size() - start + checksum_size;
        detail::copy_little_endian<sizeof length>(&buffer[start + length_at], &length, 1);
        const std::uint64_t sum = checksum(&buffer[start], buffer.size() - start);
        detail::append_numbers(buffer, &sum, 1);
        cut_back.cancel();
    }

    /// If the next snapshot is intact and has this label, calls `read_contents(reader)` with a
    /// reader that ends where the contents do. `alone` refuses data after the snapshot.
    template <class ReadContents>
    static LoadResult read(Reader& reader, const Label& label, bool alone,
                           ReadContents read_contents) {
        Input& in = Access::input(reader);
        in.stop(inspect_header(in, alone));
        if (in.result()) {
            const auto length = WideInteger{length_of(in)}.as<std::size_t>();
            Reader contents(in.take(length) + header_size, length - header_size - checksum_size,
                            in.limits_inside());
            Input& inside = Access::input(contents);
            inside.stop(read_label(contents, label));
            in.stop(contents ? read_contents(contents) : contents.result());
            in.leave(inside);
        }
        return in.result();
    }

    template <class Number>
    static void write_array(Writer& out, const std::vector<Number>& numbers) {
        out.write(numbers.size());
        detail::append_numbers(Access::buffer(out), numbers.data(), numbers.size());
    }

    template <class Number>
    static void read_array(Reader& in, std::vector<Number>& numbers) {
        numbers.resize(in.read_count(sizeof(Number)));
        detail::copy_little_endian<sizeof(Number)>(
            numbers.data(), Access::input(in).take(numbers.size() * sizeof(Number)),
            numbers.size());
    }

private:
    static std::uint64_t length_of(const Input& in) noexcept {
        return load_number<std::uint64_t>(in.peek() + length_at);
    }

    static LoadResult inspect_header(const Input& in, bool alone) {
        const std::size_t size = in.remaining();
        if (size >= sizeof magic && std::memcmp(in.peek(), magic, sizeof magic) != 0) {
            return {LoadError::wrong_format, "this is not a snapshot: it does not begin with SLST"};
        }
        if (size < header_size) {
            return failure(LoadError::truncated, "the snapshot is cut short at ", size, " bytes");
        }
        const auto version = load_number<std::uint32_t>(in.peek() + sizeof magic);
        if (version > format_version) {
            return failure(LoadError::newer_format, "the snapshot has format version ", version,
                           ", which is newer than this release of StableList reads");
        }
        const std::uint64_t length = length_of(in);
        if (version == 0 || length < header_size + checksum_size) {
            return {LoadError::wrong_format, "the snapshot's header is damaged"};
        }
        if (length > size) {
            return failure(LoadError::truncated, "the snapshot is cut short at ", size, " of its ",
                           length, " bytes");
        }
        const auto summed = WideInteger{length - checksum_size}.as<std::size_t>();
        if (checksum(in.peek(), summed) != load_number<std::uint64_t>(in.peek() + summed)) {
            return {LoadError::bad_checksum, "the snapshot is damaged: its checksum is wrong"};
        }
        if (alone && length < size) {
            return failure(LoadError::wrong_format, size - length,
                           " bytes follow the snapshot; use a Reader for a file that holds more");
        }
        if (!in.may_nest()) {
            return {LoadError::over_limit, "snapshots nest deeper than LoadLimits::max_depth"};
        }
        return {};
    }

    static LoadResult read_label(Reader& in, const Label& expected) {
        const Label found{in.read<ContainerKind>(), in.read<std::uint8_t>(),
                          in.read<std::uint8_t>(), in.read<std::string>(),
                          in.read<std::uint32_t>()};
        Access::input(in).set_codec_version(found.codec_version);
        if (found.kind != expected.kind) {
            return failure(LoadError::wrong_type, "the snapshot is not of a ",
                           expected.kind == ContainerKind::list ? "StableList" : "HandleMap");
        }
        return detail::compare_labels(found, expected);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_ENVELOPE_HPP
