sampler_folder_library(common)
# libsupc++ is a static archive, of which only __cxa_demangle is taken.
target_link_libraries(common PUBLIC supc++)
