#ifndef STABLE_LIST_SAVING_ENVELOPE_HPP
#define STABLE_LIST_SAVING_ENVELOPE_HPP

#include "reader.hpp"
#include "writer.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace stable_list::detail {

enum class SnapshotKind : std::uint8_t { list, handle_map, groups, value };

/// The name of the saved type.
struct TypeTag {
    TypeTag(std::string name = {}, std::string old_name = {})
        : text(std::move(name)), old_text_without_size(std::move(old_name)) {}

    /// Whether a file with the tag `found` holds this type.
    [[nodiscard]] bool accepts(std::string found) const {
        const std::size_t raw = found.rfind("<raw ");
        if (found == text || raw == std::string::npos) {
            return found == text;
        }
        const std::size_t size_at = raw + std::strlen("<raw ");
        const std::size_t size_end = found.find_first_not_of("0123456789 ", size_at);
        return size_end != size_at &&
               found.erase(size_at, size_end - size_at) == old_text_without_size;
    }

    std::string text;
    /// Release 1.2 put `sizeof` in every raw tag, even for a container, whose size differs between
    /// builds. This is that tag without the number. It is empty if no such file can exist.
    std::string old_text_without_size;
};

/// What a snapshot says it holds.
struct Label {
    SnapshotKind kind;
    std::size_t index_bytes;
    std::size_t generation_bytes;
    TypeTag tag;
    std::uint32_t codec_version;
};

template <class HandleType>
Label make_label(SnapshotKind kind, TypeTag tag, std::uint32_t codec_version) {
    return {kind, sizeof(typename HandleType::index_type),
            sizeof(typename HandleType::generation_type), std::move(tag), codec_version};
}

/// Fails unless the handles' widths and the tag are those expected, and the version is no later.
inline LoadResult compare_labels(const Label& found, const Label& expected) {
    if (found.index_bytes != expected.index_bytes ||
        found.generation_bytes != expected.generation_bytes) {
        return detail::failure(LoadError::wrong_options,
                               "it was saved with Index and Generation of ", 8 * found.index_bytes,
                               " and ", 8 * found.generation_bytes, " bits; the destination has ",
                               8 * expected.index_bytes, " and ", 8 * expected.generation_bytes);
    }
    if (!expected.tag.accepts(found.tag.text)) {
        return detail::failure(LoadError::wrong_type, "it was saved with the tag ",
                               in_quotes(found.tag.text), "; the destination expects ",
                               in_quotes(expected.tag.text));
    }
    if (found.codec_version > expected.codec_version) {
        return detail::failure(LoadError::newer_format, "it was saved by version ",
                               found.codec_version, " of its codec, and this build has version ",
                               expected.codec_version, "; load it with a newer build");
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
        out.flush();
        std::vector<std::byte>& buffer = *out.buffer_;
        const std::size_t start = buffer.size();
        WriteBlock block;
        block.buffer_size = start;
        const Rollback leave([&, outer = std::exchange(out.block_, &block)] {
            out.block_ = outer;
            if (outer != nullptr) {
                outer->buffer_size = buffer.size();
            }
        });
        Rollback cut_back([&] { buffer.resize(start); });
        std::uint64_t length = 0;
        out.write_numbers(magic, sizeof magic);
        out.write_numbers(&format_version, 1);
        out.write_numbers(&length, 1);
        out.write(label.kind);
        out.write(label.index_bytes);
        out.write(label.generation_bytes);
        out.write(label.tag.text);
        out.write(label.codec_version);
        write_contents();
        out.flush();
        length = buffer.size() - start + checksum_size;
        detail::copy_little_endian<sizeof length>(&buffer[start + length_at], &length, 1);
        const std::uint64_t sum = checksum(&buffer[start], buffer.size() - start);
        out.write_numbers(&sum, 1);
        out.flush();
        cut_back.cancel();
    }

    /// If the next snapshot is intact and has this label, calls `read_contents(reader)` with a
    /// reader that ends where the contents do. `alone` refuses data after the snapshot.
    template <class ReadContents>
    static LoadResult read(Reader& reader, const Label& label, bool alone,
                           ReadContents read_contents) {
        Input& in = Access::input(reader);
        in.stop(inspect_header(in, alone));
        if (in.result) {
            const auto length = WideInteger{length_of(in)}.as<std::size_t>();
            Reader contents(in.take(length) + header_size, length - header_size - checksum_size,
                            in.limits);
            Input& inside = Access::input(contents);
            --inside.limits.max_depth;
            inside.is_nested = in.is_in_snapshot;
            inside.is_in_snapshot = true;
            inside.stop(read_label(contents, label));
            in.stop(contents ? read_contents(contents) : contents.result());
            in.limits.max_capacity = inside.limits.max_capacity;
        }
        return in.result;
    }

    /// A field of the contents: an array of numbers at their full width, or else a plain value.
    template <class Field>
    static void write_field(Writer& out, const Field& field) {
        if constexpr (std::is_class_v<Field>) {
            out.write(field.size());
            out.write_numbers(field.data(), field.size());
        } else {
            out.write(field);
        }
    }

    template <class Field>
    static void read_field(Reader& in, Field& field) {
        if constexpr (std::is_class_v<Field>) {
            constexpr std::size_t width = sizeof(typename Field::value_type);
            field.resize(in.read_count(width));
            detail::copy_little_endian<width>(
                field.data(), Access::input(in).take(field.size() * width), field.size());
        } else {
            field = in.read<Field>();
        }
    }

private:
    static std::uint64_t length_of(const Input& in) noexcept {
        return load_number<std::uint64_t>(in.next + length_at);
    }

    static LoadResult inspect_header(const Input& in, bool alone) {
        const std::size_t size = in.remaining;
        if (size >= sizeof magic && std::memcmp(in.next, magic, sizeof magic) != 0) {
            return {LoadError::wrong_format, "this is not a snapshot: it does not begin with SLST"};
        }
        if (size < header_size) {
            return detail::failure(LoadError::truncated, "the snapshot is cut short at ", size,
                                   " bytes");
        }
        const auto version = load_number<std::uint32_t>(in.next + sizeof magic);
        if (version > format_version) {
            return detail::failure(LoadError::newer_format, "the snapshot has format version ",
                                   version,
                                   ", which is newer than this release of StableList reads");
        }
        const std::uint64_t length = length_of(in);
        if (version == 0 || length < header_size + checksum_size) {
            return {LoadError::wrong_format, "the snapshot's header is damaged"};
        }
        if (length > size) {
            return detail::failure(LoadError::truncated, "the snapshot is cut short at ", size,
                                   " of its ", length, " bytes");
        }
        const auto summed = WideInteger{length - checksum_size}.as<std::size_t>();
        if (checksum(in.next, summed) != load_number<std::uint64_t>(in.next + summed)) {
            return {LoadError::bad_checksum, "the snapshot is damaged: its checksum is wrong"};
        }
        if (alone && length < size) {
            return detail::failure(
                LoadError::wrong_format, size - length,
                " bytes follow the snapshot; use a Reader for a file that holds more");
        }
        if (in.limits.max_depth == 0) {
            return {LoadError::over_limit, "snapshots nest deeper than LoadLimits::max_depth"};
        }
        return {};
    }

    static LoadResult read_label(Reader& in, const Label& expected) {
        const Label found{in.read<SnapshotKind>(), in.read<std::uint8_t>(), in.read<std::uint8_t>(),
                          in.read<std::string>(), in.read<std::uint32_t>()};
        Access::input(in).versions = {found.codec_version, expected.codec_version};
        if (found.kind != expected.kind) {
            const char* const names[] = {"StableList", "HandleMap", "Groups", "value"};
            return detail::failure(LoadError::wrong_type, "the snapshot is not of a ",
                                   names[static_cast<int>(expected.kind)]);
        }
        return detail::compare_labels(found, expected);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_ENVELOPE_HPP
