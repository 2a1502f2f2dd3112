#version 150
#line 10
__LINE__
