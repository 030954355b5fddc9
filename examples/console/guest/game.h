/* A game that plays itself: a swarm of bats flies through a forest and a cave in turn. */
#ifndef GUEST_GAME_H
#define GUEST_GAME_H

#include "bios.h"

/* A function that stays one, so that it shows in profiles and backtraces. */
#define CALLED __attribute__((noinline))

/* The levels are overlays: game.ld gives their sections the same address. */
#define IN_FOREST CALLED __attribute__((section(".forest")))
#define IN_CAVE CALLED __attribute__((section(".cave")))

enum {
    BAT_COUNT = 16,
    WORLD_SIZE = 1024
};

struct bat {
    int16_t x, y;
    int8_t speed_x, speed_y;
};

/* How often each function was called. */
extern struct counts {
    uint32_t move_bat, draw, forest_update, forest_gust, cave_update, cave_echo;
} counts;

extern struct bat bats[BAT_COUNT];

uint32_t next_random(void);

void forest_update(void);
void cave_update(void);

#endif
