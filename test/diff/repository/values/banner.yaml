banner: welcome
