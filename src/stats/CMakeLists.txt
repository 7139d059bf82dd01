labport_library(stats HOT USES base NEEDS Eigen3::Eigen)
# GCC 15 rejects Eigen's prefetch in an unoptimised build, as those with sanitizers are.
target_compile_definitions(labport_stats PRIVATE $<$<CONFIG:Debug>:EIGEN_DONT_VECTORIZE>)
