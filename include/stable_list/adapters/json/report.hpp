#ifndef STABLE_LIST_ADAPTERS_JSON_REPORT_HPP
#define STABLE_LIST_ADAPTERS_JSON_REPORT_HPP

#include "references.hpp"

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

namespace stable_list::detail {

/// Runs `work` once its function has built the value to return, unless that function throws. This
/// spares the function a named value, which a compiler may move and then destroy.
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

/// The way from an element to a value inside it. It lies on the stack, and is spelt only on
/// failure.
struct JsonPath {
    const JsonPath* outer = nullptr; // null for the element itself
    const std::string* key = nullptr;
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

/// Ends a load that has failed, where there is no value to go on with.
struct JsonAbandoned : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The first failure of a load, with its place.
struct JsonReport {
    LoadResult result;
    const Json* element = nullptr; // the one being read, if any
    std::size_t position = 0;

    /// Shortens `why`, because it may quote any amount of the file.
    void fail(const JsonPath& path, std::string_view why, LoadError error = LoadError::bad_value) {
        if (result) {
            fail_in_full(path, shortened(why, 120, 60), error);
        }
    }

    void fail_in_full(const JsonPath& path, std::string_view why, LoadError error) {
        if (!result) {
            return;
        }
        std::string place;
        if (element != nullptr) {
            const std::string* const name = detail::name_of(*element);
            place = detail::joined("element ", position,
                                   name != nullptr ? " (" + in_quotes(*name) + ")" : "");
        }
        if (path.outer != nullptr) {
            place += detail::joined(place.empty() ? "" : ", ", "field \"",
                                    shortened(path.text(), 40, 60), "\"");
        }
        result = detail::failure(error, place, place.empty() ? "" : ": ", why);
    }

    [[noreturn]] void abandon() const {
        detail::fail<JsonAbandoned>("read", shortened(result.message(), 200).c_str());
    }

    /// Fails, and gives zero. It is not inlined, so that its strings take no stack in each level of
    /// a tree.
    template <class Value = bool>
    STABLE_LIST_DETAIL_OUTLINE Value refuse(const Json& found, const JsonPath& path,
                                            std::string_view expected) {
        fail(path, detail::joined("expected ", expected, ", but found ",
                                  found.is_string() ? in_quotes(found.get_ref<const std::string&>())
                                  : found.is_structured() ? detail::joined("an ", found.type_name())
                                                          : found.dump()));
        return Value{};
    }

    /// Runs `work`, and if nlohmann throws, notes where before the exception goes on.
    template <class Work>
    auto noting([[maybe_unused]] const JsonPath& path, Work work) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            return work();
        } catch (const Json::exception& error) {
            fail(path, error.what());
            throw;
        }
#else
        return work();
#endif
    }

    /// Runs a whole load, and reports what nlohmann throws like any other failure.
    template <class Load>
    LoadResult guarded(Load load) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            return noting({}, load);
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
