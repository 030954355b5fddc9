#ifndef JITSYM_PERF_IMAGE_H
#define JITSYM_PERF_IMAGE_H

#include "core/observer.h"

extern const struct observer jitsym__image_observer;

#endif
