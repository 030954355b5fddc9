#ifndef JITSYM_PERF_IMAGE_NAME_H
#define JITSYM_PERF_IMAGE_NAME_H

/* The start of every image's name, by which the command tells them in a recording. */
#define IMAGE_PREFIX "jit-image-"

#endif
