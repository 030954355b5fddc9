/* Core files from the middle of the library's calls, with no debugger that it could notice. */
#ifndef SCRIPTJIT_CORES_H
#define SCRIPTJIT_CORES_H

/*
 * From here on the thread runs an instruction at a time. Whenever one changes what a debugger would
 * read, a copy of the process dumps core in a new folder: state-0, state-1 and so on.
 */
void cores_begin(void);
void cores_end(void);

#endif
