#ifndef STABLE_LIST_ADAPTERS_JSON_REPORT_HPP
#define STABLE_LIST_ADAPTERS_JSON_REPORT_HPP

#include "references.hpp"

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

// Records why a JSON load failed, and in which element and field. The exceptions that nlohmann
// throws become such failures too.
//
// Invariant: a `JsonReport` keeps its first failure, and ignores every later one.

namespace stable_list::detail {

/// A local object that runs `work` after the enclosing function has built its return value. `work`
/// does not run if the function throws. Without this class, the function would need a named value,
/// which a compiler may move and then destroy.
template <class Work>
class AfterReturn {
public:
    explicit AfterReturn(Work work) noexcept : work_(work) {}
    AfterReturn(const AfterReturn&) = delete;
    AfterReturn& operator=(const AfterReturn&) = delete;
    ~AfterReturn() noexcept(false) {
        if (std::uncaught_exceptions() == exceptions_) {
            work_();
        }
    }

private:
    Work work_;
    int exceptions_ = std::uncaught_exceptions();
};

/// The path from an element to a value inside the element. Each step is an object on the call stack
/// that points to the step before it. The path is turned into text only for a failure.
struct JsonPath {
    const JsonPath* outer = nullptr;  // null for the element itself
    const std::string* key = nullptr; // the name of a field, or null for an item of an array
    std::size_t index = 0;

    [[nodiscard]] JsonPath field(const std::string& name) const noexcept { return {this, &name}; }
    [[nodiscard]] JsonPath item(std::size_t at) const noexcept { return {this, nullptr, at}; }

    [[nodiscard]] std::string text() const {
        std::string whole;
        for (const JsonPath* step = this; step->outer != nullptr; step = step->outer) {
            const char* const dot = step->outer->outer != nullptr ? "." : "";
            whole.insert(0, step->key != nullptr ? detail::joined(dot, *step->key)
                                                 : detail::joined("[", step->index, "]"));
        }
        return whole;
    }
};

/// Thrown to end a load that has failed, when a read has no way to make the value that it must
/// return.
struct JsonAbandoned : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The first failure of a load. The message says in which element and field the failure happened.
struct JsonReport {
    LoadResult result;
    const Json* element = nullptr; // the element that is being read, if any
    std::size_t position = 0;      // the position of that element
    std::string_view type;         // the innermost object whose `fields` is running, if any

    /// Records a failure at `path`. Shortens `why`, because `why` may quote any amount of the file.
    void fail(const JsonPath& path, std::string_view why, LoadError error = LoadError::bad_value) {
        if (result) {
            fail_in_full(path, shortened(why, 120, 60), error);
        }
    }

    /// Records a failure at `path`, without shortening `why`.
    void fail_in_full(const JsonPath& path, std::string_view why, LoadError error) {
        if (!result) {
            return;
        }
        std::string place;
        if (element != nullptr) {
            // Control characters are spelt out before the cut, so they cannot lengthen the message.
            const std::string* const name = detail::name_of(*element);
            place = detail::joined("element ", position,
                                   name != nullptr ? " (" + in_quotes(printable(*name)) + ")" : "");
        }
        if (path.outer != nullptr) {
            place += detail::joined(place.empty() ? "" : ", ", "field \"",
                                    shortened(printable(path.text()), 40, 60), "\"",
                                    type.empty() ? "" : " of ", type);
        }
        result = detail::failure(error, place, place.empty() ? "" : ": ", why);
    }

    [[noreturn]] void abandon() const {
        detail::fail<JsonAbandoned>("read", shortened(result.message(), 200).c_str());
    }

    /// Records that `found` is not what was `expected`, and returns `Value{}`. The function is not
    /// inlined, so that its strings take no stack in each level of a tree.
    template <class Value = bool>
    STABLE_LIST_DETAIL_OUTLINE Value refuse(const Json& found, const JsonPath& path,
                                            std::string_view expected) {
        fail(path, detail::joined("expected ", expected, ", but found ",
                                  found.is_string() ? in_quotes(found.get_ref<const std::string&>())
                                  : found.is_structured() ? detail::joined("an ", found.type_name())
                                                          : found.dump()));
        return Value{};
    }

    /// Runs `work`. If nlohmann throws, records a failure at `path`, and then rethrows.
    template <class Work>
    auto recording_exceptions([[maybe_unused]] const JsonPath& path, Work work) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            return work();
        } catch (const Json::exception& error) {
            fail(path, printable(error.what())); // it may quote keys from the file
            throw;
        }
#else
        return work();
#endif
    }

    /// Runs a whole load. If nlohmann throws, or `abandon` does, returns the recorded failure
    /// instead.
    template <class Load>
    LoadResult catching_exceptions(Load load) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            return recording_exceptions({}, load);
        } catch (const Json::exception&) {
            return result;
        } catch (const JsonAbandoned&) {
            return result;
        }
#else
        return load();
#endif
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_ADAPTERS_JSON_REPORT_HPP
