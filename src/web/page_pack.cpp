// Alone in its file, so that a change to the page compiles nothing else.
#include "web/page_pack.h"

namespace labport::web {
namespace {

// #embed is standard from C++26, and both compilers offer it before.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wc23-extensions"
#else
#pragma GCC diagnostic ignored "-Wc++26-extensions"
#endif
// NOLINTNEXTLINE(*-avoid-c-arrays): its size is the file's.
constexpr unsigned char kPack[] = {
#embed LABPORT_PAGE_PACK
};
#pragma GCC diagnostic pop

}  // namespace

std::string_view page_pack() {
  // NOLINTNEXTLINE(*-reinterpret-cast): bytes as characters.
  return {reinterpret_cast<const char*>(kPack), sizeof kPack};
}

}  // namespace labport::web
