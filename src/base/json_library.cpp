// Boost.JSON is compiled in. In its shared library, even the smallest functions call each other
// through the linker's table, and every message pays for that.
#include <boost/json/src.hpp>
