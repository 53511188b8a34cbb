FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[deploy,vision]" \
    && useradd --create-home app && install -d -o app /data
USER app
ENV STUDYPLATFORM_HOME=/data
EXPOSE 8000
ENTRYPOINT ["studyplatform"]
CMD ["serve", "--host", "0.0.0.0", "--workers", "2"]
