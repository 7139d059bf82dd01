labport_library(stats HOT USES base NEEDS Eigen3::Eigen)
