# Each library uses only those above it.
add_subdirectory(base)
add_subdirectory(mzml)
add_subdirectory(net)
add_subdirectory(mcp)
add_subdirectory(tools/jobs)
add_subdirectory(tools/mzml)
add_subdirectory(app)
