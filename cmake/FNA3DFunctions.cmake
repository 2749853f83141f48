# fnavk_add_effect(TARGET SOURCE [DEFINES NAME[=VALUE]...] [INCLUDE_DIRECTORIES DIRECTORY...]) compiles NAME.fx, or
# assembles NAME.fxa, to NAME.fxb in the current binary folder, before TARGET is built.

# With the old policy, Ninja would not recognise the paths in a depfile.
cmake_policy(PUSH)
cmake_policy(SET CMP0116 NEW)

function(fnavk_add_effect target source)
    cmake_parse_arguments(PARSE_ARGV 2 effect "" "" "DEFINES;INCLUDE_DIRECTORIES")
    if(CMAKE_CROSSCOMPILING)
        # The command that was built with the library cannot run on this machine.
        find_program(FNAVK_HOST_COMMAND fnavk NO_CMAKE_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
        set(command "${FNAVK_HOST_COMMAND}")
    elseif(TARGET FNA3D::fnavk)
        set(command FNA3D::fnavk)
    else()
        message(FATAL_ERROR "fnavk_add_effect needs the fnavk command: build fnavk with -DFNAVK_BUILD_COMMAND=ON")
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME_WLE)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.fxb")
    # The effects that come with fnavk were first published as .fxa.
    if(source MATCHES "\\.fxa$" AND NOT EXISTS "${source}" AND source STREQUAL "${FNA3D_SHADER_DIR}/${name}.fxa")
        set(source "${FNA3D_SHADER_DIR}/${name}.fx")
    endif()
    if(source MATCHES "\\.fxa$")
        set(arguments assemble)
        set(depfile "")
    else()
        list(TRANSFORM effect_DEFINES PREPEND "--define=")
        set(arguments compile --depfile "${output}.d" ${effect_DEFINES})
        foreach(directory IN LISTS effect_INCLUDE_DIRECTORIES)
            get_filename_component(directory "${directory}" ABSOLUTE)
            list(APPEND arguments --include "${directory}")
        endforeach()
        set(depfile DEPFILE "${output}.d")
    endif()
    add_custom_command(OUTPUT "${output}"
        COMMAND "${command}" ${arguments} "${source}" --output "${output}"
        DEPENDS "${source}" "${command}"
        ${depfile}
        VERBATIM)
    target_sources(${target} PRIVATE "${output}")
endfunction()

cmake_policy(POP)
