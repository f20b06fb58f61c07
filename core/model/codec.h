#pragma once

#include "core/model/lang.h"
#include "core/model/stated.h"

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>

#include <stdexcept>
#include <variant>

/// The binary form of stored state and timeline entries. A struct is its number of members and then each in the
/// order of declaration, so members may be added at the end but never moved or removed.
namespace paydesk::codec {

template <class Type, template <class...> class Template> inline constexpr bool isA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool isA<Template<Arguments...>, Template> = true;

/// A stated value is most often absent, or as old as the one before it.
enum class StatedForm : std::uint8_t { Absent, SameStamp, OwnStamp };

class Writer {
public:
    template <class Type> void write(const Type& value) {
        if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>) {
            writeInteger(static_cast<std::int64_t>(value));
        } else if constexpr (std::is_same_v<Type, Instant>) {
            writeInteger(toMicros(value));
        } else if constexpr (std::is_same_v<Type, Currency>) {
            bytes_ += value.code();
        } else if constexpr (std::is_same_v<Type, std::string>) {
            write(value.size());
            bytes_ += value;
        } else if constexpr (isA<Type, std::optional>) {
            write(value.has_value());
            if (value)
                write(*value);
        } else if constexpr (isA<Type, std::vector>) {
            write(value.size());
            for (const auto& element : value)
                write(element);
        } else if constexpr (isA<Type, std::variant>) {
            write(value.index());
            std::visit([this](const auto& held) { this->write(held); }, value);
        } else if constexpr (isA<Type, Stated>) {
            writeStated(value);
        } else if constexpr (!std::is_empty_v<Type>) {
            write(boost::pfr::tuple_size_v<Type>);
            boost::pfr::for_each_field(value, [this](const auto& member) { this->write(member); });
        }
    }

    std::string take() { return std::move(bytes_); }

private:
    void writeInteger(std::int64_t integer) {
        auto rest = (static_cast<std::uint64_t>(integer) << 1U) ^ static_cast<std::uint64_t>(integer >> 63U);
        for (; rest >= 0x80U; rest >>= 7U)
            bytes_ += static_cast<char>(rest | 0x80U);
        bytes_ += static_cast<char>(rest);
    }

    template <class Type> void writeStated(const Stated<Type>& stated) {
        if (!stated.value) {
            write(StatedForm::Absent);
            return;
        }
        write(stated.stamp == lastStamp_ ? StatedForm::SameStamp : StatedForm::OwnStamp);
        if (stated.stamp != lastStamp_)
            write(lastStamp_ = stated.stamp);
        write(*stated.value);
    }

    std::string bytes_;
    Stamp lastStamp_;
};

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}

    template <class Type> void read(Type& value) {
        if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>) {
            value = static_cast<Type>(readInteger());
        } else if constexpr (std::is_same_v<Type, Instant>) {
            value = fromMicros(readInteger());
        } else if constexpr (std::is_same_v<Type, Currency>) {
            value = Currency::parse(takeBytes(3)).value_or(Currency{});
        } else if constexpr (std::is_same_v<Type, std::string>) {
            value = takeBytes(readCount(rest_.size()));
        } else if constexpr (isA<Type, std::optional>) {
            if (readInteger() != 0)
                read(value.emplace());
        } else if constexpr (isA<Type, std::vector>) {
            value.resize(readCount(rest_.size()));
            for (auto& element : value)
                read(element);
        } else if constexpr (isA<Type, std::variant>) {
            constexpr std::size_t choices = std::variant_size_v<Type>;
            boost::mp11::mp_with_index<choices>(readCount(choices - 1),
                                                [&](auto index) { this->read(value.template emplace<index>()); });
        } else if constexpr (isA<Type, Stated>) {
            readStated(value);
        } else if constexpr (!std::is_empty_v<Type>) {
            const std::size_t stored = readCount(boost::pfr::tuple_size_v<Type>);
            boost::pfr::for_each_field(value, [&](auto& member, std::size_t index) {
                if (index < stored)
                    this->read(member);
            });
        }
    }

private:
    [[noreturn]] static void damaged() { throw std::runtime_error(Lang::tr("the stored state is damaged")); }

    std::string_view takeBytes(std::size_t count) {
        if (count > rest_.size())
            damaged();
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::int64_t readInteger() {
        std::uint64_t bits = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const auto byte = static_cast<std::uint8_t>(takeBytes(1).front());
            bits |= static_cast<std::uint64_t>(byte & 0x7FU) << shift;
            if (byte < 0x80U)
                return static_cast<std::int64_t>(bits >> 1U) ^ -static_cast<std::int64_t>(bits & 1U);
        }
        damaged();
    }

    std::size_t readCount(std::size_t most) {
        const auto count = static_cast<std::size_t>(readInteger());
        if (count > most)
            damaged();
        return count;
    }

    template <class Type> void readStated(Stated<Type>& stated) {
        const auto form = static_cast<StatedForm>(readInteger());
        if (form == StatedForm::Absent)
            return;
        if (form == StatedForm::OwnStamp)
            read(lastStamp_);
        stated.stamp = lastStamp_;
        read(stated.value.emplace());
    }

    std::string_view rest_;
    Stamp lastStamp_;
};

template <class Type> std::string encode(const Type& value) {
    Writer writer;
    writer.write(value);
    return writer.take();
}

/// FNV-1a. It is stored, so it cannot be left to the standard library.
template <class Type> std::uint64_t fingerprint(const Type& value) {
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char byte : encode(value))
        hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3U;
    return hash;
}

template <class Type> Type decode(std::string_view bytes) {
    Type value{};
    Reader(bytes).read(value);
    return value;
}

} // namespace paydesk::codec
