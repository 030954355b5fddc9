/* Things that a program does with the system, and that a debugger must not disturb. */
#ifndef SCRIPTJIT_SYSTEM_H
#define SCRIPTJIT_SYSTEM_H

/* Each of these prints whether it worked. */
void system_call(void);
void system_vfork(void);
void system_signal(void); /* SIGUSR1, with a handler */

/* Runs this program anew, with the words after the first. */
void system_exec(char **words);

/* Runs the block on a stack that is full. */
void system_start_timer(long microseconds);
void system_overflow_in(long number);

#endif
