# Scoria's CMake package: the executable as `Scoria::scoria`, and `scoria_add_shaders()`.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(Scoria_FOUND FALSE)
  set(Scoria_NOT_FOUND_MESSAGE "Scoria needs CMake 3.21, where every generator reads depfiles")
  return()
endif()

find_program(Scoria_EXECUTABLE scoria HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" DOC "The scoria command")
if(NOT Scoria_EXECUTABLE)
  set(Scoria_FOUND FALSE)
  set(Scoria_NOT_FOUND_MESSAGE "The scoria command is not on the PATH: set Scoria_EXECUTABLE")
  return()
endif()
if(NOT TARGET Scoria::scoria)
  add_executable(Scoria::scoria IMPORTED)
  set_target_properties(Scoria::scoria PROPERTIES IMPORTED_LOCATION "${Scoria_EXECUTABLE}")
endif()

# The function keeps these policies whatever the project's are, so that depfiles mean the same to every generator.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(scoria_add_shaders name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TO;OUTPUT_DIRECTORY" "SOURCES;DEFINES;INCLUDE_DIRECTORIES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "scoria_add_shaders(${name}) does not know: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "scoria_add_shaders(${name}) needs SOURCES")
  endif()

  if(NOT DEFINED arg_TO)
    set(arg_TO spirv)
  endif()
  set(formats spirv spvasm c-header msl glsl hlsl opencl)
  set(extensions spv spvasm h metal glsl hlsl cl)
  list(FIND formats "${arg_TO}" format)
  if(format EQUAL -1)
    list(JOIN formats ", " formats)
    message(FATAL_ERROR "scoria_add_shaders(${name}): TO takes one of ${formats}, not `${arg_TO}`")
  endif()
  list(GET extensions ${format} extension)

  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

  # A generator expression may give nothing, or a list.
  set(flags "")
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND flags "$<$<BOOL:${define}>:-D$<JOIN:${define},$<SEMICOLON>-D>>")
  endforeach()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT folder MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    endif()
    list(APPEND flags "$<$<BOOL:${folder}>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
  endforeach()

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME file)
    set(output "${arg_OUTPUT_DIRECTORY}/${file}.${extension}")
    if(output IN_LIST outputs)
      message(FATAL_ERROR "scoria_add_shaders(${name}) has two sources named ${file}: give each a target of its own")
    endif()
    list(APPEND outputs "${output}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_OUTPUT_DIRECTORY}"
      COMMAND Scoria::scoria compile "${source}" --to "${arg_TO}" -o "${output}" --depfile "${output}.d"
              ${flags} ${arg_OPTIONS}
      DEPENDS "${source}" "${Scoria_EXECUTABLE}"
      DEPFILE "${output}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Compiling shader ${file}"
      VERBATIM COMMAND_EXPAND_LISTS)
  endforeach()

  add_library(${name} INTERFACE ${outputs})
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${arg_OUTPUT_DIRECTORY}>")
  set_target_properties(${name} PROPERTIES SCORIA_OUTPUTS "${outputs}")
endfunction()

cmake_policy(POP)
